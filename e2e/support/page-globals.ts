import * as toolmask from 'toolmask';
import * as core from 'toolmask/core';
import { z } from 'zod';

declare global {
  interface Window {
    toolmask: typeof toolmask;
    core: typeof core;
    z: typeof z;
  }
}

// Zod otherwise tries `new Function`, which a strict policy reports as a violation.
z.config({ jitless: true });

// tsx wraps named functions in `__name`, also those that a script hands to `page.evaluate`.
Object.assign(window, { toolmask, core, z, __name: (named: unknown) => named });
