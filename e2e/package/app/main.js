import { outcome } from './masked-call.js';

outcome().then((text) => {
  document.querySelector('output').textContent = text;
});
