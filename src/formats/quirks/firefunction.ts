import type { Quirks } from '../../template/quirks.js';

/** The template ignores `tools`, and prints `functions`, which is their JSON text. */
export const fireFunction: Quirks = {
  beyondServer: {
    adapt(conversation) {
      const { tools, variables } = conversation;
      const functions = tools.length > 0 ? JSON.stringify(tools, null, 2) : undefined;
      return { ...conversation, variables: { functions, ...variables } };
    },
  },
};
