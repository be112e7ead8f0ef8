// The buffers and images that a glTF file names by URI. Nothing is ever fetched.

/** Gives the bytes of an external file, or undefined if there is no such file. */
export type UriResolver = (uri: string) => Uint8Array | undefined;

export const isDataUri = (uri: string): boolean => /^data:/i.test(uri);

/** The bytes of a data URI, or undefined if they are not valid base64. */
export const decodeDataUri = (uri: string): Uint8Array | undefined => decodeBase64(uri.slice(uri.indexOf(",") + 1));

/** Undefined if the text is not valid base64. */
export function decodeBase64(base64: string): Uint8Array | undefined {
  try {
    const text = atob(base64), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  } catch {
    return undefined;
  }
}

/** Undoes percent-encoding. Some exporters leave a "%" in a file's name unescaped, and such a URI is kept as it is. */
export function unescapeUri(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
