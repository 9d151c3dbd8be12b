// Colours for LaTeX, wherever it stands. They are a hint to the eye: the checker reads for itself.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

import type { Format } from "./protocol";

const LINE_COMMENTS: Partial<Record<Format, string>> = { latex: "%", formula: "%", steps: "#" };

const style = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)" },
  { tag: tags.heading, fontWeight: "700" },
  { tag: tags.keyword, color: "var(--command)" },
  { tag: tags.meta, color: "var(--good)" },
]);

export function highlighting(format: Format): Extension {
  const lineComment = LINE_COMMENTS[format];
  const token = (stream: StringStream, state: { inComment: boolean }): string | null => {
    if (state.inComment || (lineComment === undefined && stream.match("<!--"))) {
      state.inComment = !stream.match(/^.*?-->/);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (lineComment !== undefined && stream.match(lineComment)) {
      stream.skipToEnd();
      return "comment";
    }
    if (stream.sol() && format !== "latex" && stream.match(format === "steps" ? /^\[+\w+\]+/ : /^#+ .*/)) return "heading";
    if (stream.match(/^(\$+|&|\\[[\]()\\]|\\(begin|end)\{[^}]*\})/)) return "meta";
    if (stream.match(/^\\([a-zA-Z]+|.)/)) return "keyword";
    stream.next();
    return null;
  };
  return [StreamLanguage.define({ startState: () => ({ inComment: false }), token }), syntaxHighlighting(style)];
}
