/** What the history says of a call that never ran. Saved histories hold these texts, so they must stay as they are. */

export const NOT_RUN = 'The call was cancelled and did not run.';
export const DECLINED = 'The user declined this call, so it did not run.';
