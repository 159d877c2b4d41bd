// Calls the server, and remembers who is signed in.

const KEY = 'tarn.login';

export class ApiError extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** A number with all the digits that the server sent, which a JavaScript number may not hold. */
export class Digits {
  constructor(text) {
    this.text = text;
  }
  valueOf() {
    return Number(this.text);
  }
  toString() {
    return this.text;
  }
}

export const login = () => JSON.parse(localStorage.getItem(KEY));

export const mayWrite = () => login()?.role !== 'reader';

function forget() {
  localStorage.removeItem(KEY);
  dispatchEvent(new Event('signedout'));
}

async function send(method, path, { body, authorization, reviver } = {}) {
  let response;
  let text;
  try {
    response = await fetch(path, {
      method,
      credentials: 'omit',
      headers: {
        Authorization: authorization ?? `Bearer ${login()?.token}`,
        ...(body && { 'Content-Type': 'application/json' }),
      },
      body: body && JSON.stringify(body),
    });
    text = await response.text();
  } catch {
    throw new ApiError({
      code: 'NO_ANSWER',
      message: 'The server did not answer, or its answer was cut short. Is tarn serve running?',
    });
  }
  if (response.status === 401 && !authorization) forget();
  return text ? JSON.parse(text, reviver) : {};
}

export async function call(method, path, options) {
  const answer = await send(method, path, options);
  if (answer.error) throw new ApiError(answer.error);
  return answer;
}

export const get = (path) => call('GET', `api/${path}`);

export const post = (path, body) => call('POST', `api/${path}`, { body });

/** Gives the results of the statements that ran, and the error that stopped the rest. */
export const script = (text, query = {}) =>
  send('POST', `api/sql?${new URLSearchParams(query)}`, {
    body: { sql: text },
    reviver: (key, value, context) =>
      typeof value === 'number' ? new Digits(context?.source ?? String(value)) : value,
  });

/** Runs one statement, and gives its rows as objects. */
export async function sql(text) {
  const [{ columns = [], rows = [] }] = (await post('sql', { sql: text })).results;
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
}

async function signIn(authorization) {
  localStorage.setItem(KEY, JSON.stringify(await call('POST', 'api/token', { authorization })));
}

export function signInWithPassword(user, password) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  return signIn(`Basic ${btoa(String.fromCharCode(...bytes))}`);
}

export const signInWithToken = (token) => signIn(`Bearer ${token}`);

export async function signOut() {
  await send('DELETE', 'api/token').catch(() => {});
  sessionStorage.clear();
  forget();
}
