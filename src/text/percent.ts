/** The text with all but ASCII letters, digits, dots, dashes and underscores percent-encoded. */
export const percentEncoded = (text: string): string =>
  encodeURIComponent(text.toWellFormed())
    .replace(/[!'()*~]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
