import './shell/base.css';
import './shell/shell.css';
import { render } from 'preact';
import { reopenLastModel } from './models/active-model.js';
import { App } from './shell/app.js';
import { ignoreDoubleClicks, keepFocusNearby } from './ui/page-habits.js';

const root = document.getElementById('app') as HTMLElement;
ignoreDoubleClicks();
keepFocusNearby(root);
render(<App />, root);
void reopenLastModel();
