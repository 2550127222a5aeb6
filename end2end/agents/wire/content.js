/** The words in a message's content, which most APIs give as either a string or a list of parts. */
export function textOf(content) {
  return typeof content === "string" ? content : (content ?? []).flatMap((part) => part.text ?? []).join("\n");
}
