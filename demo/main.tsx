import './shell/base.css';
import './shell/shell.css';
import { render } from 'preact';
import { reopenLastModel } from './models/active-model.js';
import { App } from './shell/app.js';

render(<App />, document.getElementById('app') as HTMLElement);
void reopenLastModel();
