// Requests of the review screen.

export const page = document.getElementById("review").dataset;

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
export async function post(path, values, options = {}) {
  const known = Object.entries(values).filter(([, value]) => value != null);
  try {
    const response = await fetch(page.url + path, {
      method: "POST",
      headers: { "X-CSRFToken": csrfToken(), Accept: "application/json" },
      body: new URLSearchParams(known),
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...options,
    });
    return { status: response.status, answer: await response.json().catch(() => null) };
  } catch {
    return { status: 0, answer: null };
  }
}

export const isSignedOut = (status) => status === 401 || status === 403;
