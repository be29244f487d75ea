// The routes of docs/view-api.md.

const TOKEN = "{{token}}";
// A tunnel that has died gives no error, only silence.
const PATIENCE_MS = { read: 8000, work: 60000 };

/** The server answered, and said no. Any other error means that it did not answer. */
export class Refusal extends Error {}

/**
 * @param {string} route
 * @param {Object} [body] makes it a POST
 * @returns {Promise<Response>}
 */
export async function request(route, body) {
  const headers = { Authorization: `Bearer ${TOKEN}` };
  const signal = AbortSignal.timeout(body ? PATIENCE_MS.work : PATIENCE_MS.read);
  if (body) headers["Content-Type"] = "application/json";
  const method = body ? "POST" : "GET";
  const reply = await fetch(`/api/${route}`, { method, headers, signal, body: JSON.stringify(body) });
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({}));
  throw new Refusal(error || `the server answered ${reply.status}`);
}

export const ask = async (route, body) => (await request(route, body)).json();

/** @param {Error} error */
export const explain = (error) =>
  error instanceof Refusal ? error.message : "The run did not answer. Try again when it is back.";
