import { signInWithPassword } from './api.js';
import { html } from './dom.js';
import { brand, note } from './parts.js';

export function signInPage(onSignedIn) {
  const user = html('input', { id: 'user', value: 'tarn', autocomplete: 'username', autocapitalize: 'off', required: true });
  const password = html('input', { id: 'password', type: 'password', autocomplete: 'current-password', required: true });
  const problem = html('div', { hidden: true });

  async function submit(event) {
    event.preventDefault();
    try {
      await signInWithPassword(user.value, password.value);
      onSignedIn();
    } catch (error) {
      problem.replaceChildren(note('bad', error.message));
      problem.hidden = false;
      password.select();
    }
  }

  return html('main', { class: 'sign-in' },
    html('form', { class: 'card stack', onsubmit: submit },
      brand(),
      html('h1', null, 'Sign in'),
      html('label', null, 'User', user),
      html('label', null, 'Password', password),
      problem,
      html('button', { class: 'button primary' }, 'Sign in'),
      html('p', { class: 'muted' },
        'The server showed the password at its first start. To set another, run ',
        html('code', null, "ALTER USER tarn PASSWORD '…'"), ' in ', html('code', null, 'tarn sql'), '.')));
}
