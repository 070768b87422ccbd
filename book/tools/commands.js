// The reference of the commands, from their own help.

import { pomcheck } from "./pomcheck.js";

/** @returns {string} */
export function commandHelp() {
  const top = pomcheck("-h");
  const names =
    top
      .split(/^Commands:$/m)[1]
      .split("\n\n")[0]
      .match(/(?<=^ {2})(?!help)[a-z-]+/gm) ?? [];
  const block = (/** @type {string} */ help) =>
    `\`\`\`text\n${help.replace(/^Usage: \S+/m, "Usage: pomcheck").trimEnd()}\n\`\`\``;
  const own = (/** @type {string} */ name) =>
    pomcheck(name, "-h").replace(/^Options of every command:\n(.+\n)+\n?/m, "");
  return [block(top), ...names.map((name) => `## ${name}\n\n${block(own(name))}`)].join("\n\n");
}
