// Written by `lore connect opencode`, and removed by `lore disconnect opencode`.
// OpenCode has no command hooks, so this hands its events to `lore hook`, which decides what is sent.
import { exec } from "node:child_process";
import { randomUUID } from "node:crypto";

const HOOK = {};

// `opencode run` puts quotes around its argument, which would then be read as someone else's words.
const unquoted = (text) =>
  /^".*"$/s.test(text) && !/[^\\]"./s.test(text) ? text.slice(1, -1).replaceAll('\\"', '"') : text;

export const LoreHook = async ({ directory }) => {
  const starts = new Map();
  const parents = new Map();
  const answers = new Map();
  let ending;

  // It never rejects: memory must not cost the user a turn.
  const ask = (event, id, fields = {}) =>
    new Promise((resolve) => {
      const ids = parents.has(id) ? { session_id: parents.get(id), agent_id: id } : { session_id: id };
      const child = exec(HOOK.command, { timeout: HOOK.timeout }, (_, output) => resolve(output));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ hook_event_name: event, cwd: directory, ...ids, ...fields }));
    })
      .then(JSON.parse)
      .catch(() => ({}));

  const start = (id) => starts.get(id) ?? starts.set(id, ask("session.created", id)).get(id);

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      // A start that failed is tried again. The parts that OpenCode adds hold the content of attached files.
      if ((await starts.get(sessionID))?.notice) starts.delete(sessionID);
      await start(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      const prompt = typed.map((part) => unquoted(part.text)).join("\n");
      const { promptContext: text } = await ask("chat.message", sessionID, { prompt });
      const id = `prt_${randomUUID().replaceAll("-", "").padStart(34, "z")}`; // parts are ordered by id
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const { systemContext, notice } = sessionID ? await start(sessionID) : {};
      if (systemContext ?? notice) system.push(systemContext ?? notice);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!HOOK.tools.includes(tool)) return;
      const response = tool === "bash" ? { output: result.output, exitCode: result.metadata?.exit } : {};
      const call = { tool_name: tool, tool_input: args, tool_response: response };
      const { toolContext } = await ask("tool.execute.after", sessionID, call);
      if (toolContext) result.output += `\n\n${toolContext}`;
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (!parents.has(sessionID)) answers.set(sessionID, text);
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) {
        parents.set(properties.info.id, properties.info.parentID);
      } else if (type === "session.idle" && answers.has(properties.sessionID)) {
        ending = ask(type, properties.sessionID, { text: answers.get(properties.sessionID) });
        answers.delete(properties.sessionID);
      }
    },

    dispose: async () => {
      await ending;
    },
  };
};
