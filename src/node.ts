/** The package's entry point in Node: the same library, with threads and a store from src/node in the browser's place. */
import { workers } from './model/workers.js';
import { diskPlatform } from './node/disk-platform.js';
import { nodeWorkers } from './node/node-workers.js';
import { platform } from './store/platform.js';

Object.assign(platform, diskPlatform);
Object.assign(workers, nodeWorkers);

export * from './index.js';
