/** The script of a model's worker, and of each further thread that llama.cpp starts from there. */
import { expose } from 'comlink';
import { createApi } from './api.js';
import { isHelperThread, runHelperThread } from './threads.js';

if (isHelperThread) runHelperThread();
else expose(createApi((event) => postMessage(event)));
