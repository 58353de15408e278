// Talks to `flowbot dev`.

const RETRY_MS = 1000;
const GONE = "flowbot dev does not answer. Is it still running?";

let queue = Promise.resolve();

export async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error(GONE);
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Changes are sent one after the other, so that they are played in the order they were made. */
export function post(path, value = {}) {
  const body = value instanceof Blob ? value : JSON.stringify(value);
  const sent = queue.then(() => request(path, { method: "POST", body }));
  queue = sent.catch(() => {});
  return sent;
}

export const play = (step) => post("play", { step });

/** Calls `show` with the whole view after each change, and `lose` while there is no server. */
export async function follow(show, lose) {
  let view = { version: "", flowId: "", rehearsalId: "", played: [] };
  for (;;) {
    const { version, flowId: flow, rehearsalId: rehearsal, played } = view;
    const known = new URLSearchParams({ version, flow, rehearsal, played: played.length });
    const news = await request(`view?${known}`).catch(() => null);
    if (!news) {
      lose();
      view.version = "";
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    } else if (news.version !== version) {
      view = { flow: view.flow, ...news, played: [...played.slice(0, news.kept), ...news.played] };
      if (!news.flowId) view.flow = null;
      show(view);
    }
  }
}
