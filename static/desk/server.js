// Requests of the pages on which words are decided.

export const page = document.getElementById("desk").dataset;
// A campaign is after the errors that the tagger is sure of, so its figures would only mislead.
export const inCampaign = page.queue.startsWith("campaign-");

// crypto.randomUUID is missing on plain HTTP, as on an institute's own network.
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export const tab = newId();

const TIMEOUT_MS = 20000;

// Read each time: signing in again, in another tab, changes it.
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

// Resolves to the status, which is 0 without a connection, and the JSON answer if there is one.
export async function request(address, options = {}) {
  try {
    const response = await fetch(address, {
      headers: { "X-CSRFToken": csrfToken(), Accept: "application/json" },
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...options,
    });
    return { status: response.status, answer: await response.json().catch(() => null) };
  } catch {
    return { status: 0, answer: null };
  }
}

export function post(path, values, options = {}) {
  const body = new URLSearchParams(Object.entries(values).filter(([, value]) => value != null));
  return request(page.url + path, { method: "POST", body, ...options });
}

export const isSignedOut = (status) => status === 401 || status === 403;

// What came with the page.
export const initial = () => JSON.parse(document.getElementById("data").textContent);
