/**
 * A signed URL carries its credentials in its query, and they differ each time the app asks for one. They say who may
 * fetch the file and not which file it is, so the store names the file without them.
 */

/** The signatures of S3 and its likes, of CloudFront and of Azure. Under any of them, the path names the file. */
const CLOUD_SIGNATURE = /[?&](?:x-\w+-signature|(?:aws|oss)accesskeyid|googleaccessid|key-pair-id|keyname|sv)=/i;

const CLOUD_PARAMETERS = [
  /^x-(?:amz|goog|oss)-/,
  /^(?:awsaccesskeyid|ossaccesskeyid|googleaccessid|key-pair-id|keyname|policy|urlprefix)$/,
  /^(?:sv|ss|srt|sr|sp|spr|st|se|si|sip|ses|sdd|skoid|sktid|skt|ske|sks|skv|saoid|suoid|scid)$/,
];

/** What other hosts call a signature, an access token or their expiry. */
const CREDENTIAL =
  /^(?:sig|.*signature|.*token_*|auth|auth_?key|authorization|api_?key|jwt|hmac|hdnts|verify|exp|expir(?:es?|y)(?:_?at)?)$/;

/** The URL without its credentials. The rest of its query stays as it was written. */
export function withoutSignature(href: string): string {
  if (!href.includes('?')) return href;
  const url = new URL(href);
  const isCloud = CLOUD_SIGNATURE.test(url.search) && /[?&](?:sig|[\w-]*signature)=/i.test(url.search);
  // In a link such as `/download?token=…`, the token may be all that tells one file from another.
  if (!isCloud && !/\.gguf$/i.test(url.pathname)) return href;

  const credentials = isCloud ? [CREDENTIAL, ...CLOUD_PARAMETERS] : [CREDENTIAL];
  const isCredential = (pair: string) => credentials.some((name) => name.test(pair.split('=')[0].toLowerCase()));
  url.search = url.search
    .slice(1)
    .split('&')
    .filter((pair) => !isCredential(pair))
    .join('&');
  return url.href;
}
