import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type LaunchOptions } from '@playwright/test';
import { ROOT } from './paths.js';

const CHROMIUM_NAMES = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome', 'chrome'];
const FIREFOX_NAMES = ['firefox-esr', 'firefox'];

/** Where Chrome's own installers put it, off the `PATH`. */
const CHROME_LOCATIONS = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
];

/** `CHROMIUM_PATH`, else a Chrome or Chromium on this machine, else a newly installed one. */
function ensureChromium(): string {
  const chosen = process.env.CHROMIUM_PATH;
  if (chosen && !existsSync(chosen)) throw new Error(`CHROMIUM_PATH names ${chosen}, which does not exist.`);
  const found = chosen || findChromium() || installChromium();
  if (!found) throw new Error('Chromium could not be installed. Install Chrome or Chromium, and set CHROMIUM_PATH.');
  return found;
}

/** `FIREFOX_PATH`, else a Firefox on the `PATH`. */
export function findFirefox(): string | undefined {
  return process.env.FIREFOX_PATH || onPath(FIREFOX_NAMES).find(existsSync);
}

export function launchOptions(executablePath: string = ensureChromium()): LaunchOptions {
  return { executablePath, args: ['--disable-quic'] };
}

function findChromium(): string | undefined {
  return [...onPath(CHROMIUM_NAMES), ...CHROME_LOCATIONS, chromium.executablePath()].find(existsSync);
}

function installChromium(): string | undefined {
  console.error('No Chrome or Chromium was found. Installing Chromium.');
  // Ubuntu has /etc/debian_version too, but its package only points to a snap.
  const isDebian = existsSync('/etc/dpkg/origins/debian') && !existsSync('/etc/dpkg/origins/ubuntu');
  if (isDebian && process.getuid?.() === 0) {
    run('apt-get', ['update']);
    run('apt-get', ['install', '--yes', '--no-install-recommends', 'chromium']);
  } else {
    run(process.execPath, [join(ROOT, 'node_modules/@playwright/test/cli.js'), 'install', '--no-shell', 'chromium']);
  }
  return findChromium();
}

function onPath(names: readonly string[]): string[] {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return names.flatMap((name) => folders.map((folder) => join(folder, name)));
}

function run(command: string, args: readonly string[]): void {
  execFileSync(command, args, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
}
