/** The script of a model's worker, and of each further thread that llama.cpp starts from there. */
import { expose, type TransferHandler, transferHandlers } from 'comlink';
import { createApi, toFailure } from './api.js';
import type { Failure } from './protocol.js';
import { isHelperThread, runHelperThread } from './threads.js';

// Comlink's own handler sends only an error's name and message. The page's half of this is in src/model/connection.ts.
const thrown = transferHandlers.get('throw') as TransferHandler<{ value: unknown }, Failure>;
thrown.serialize = ({ value }) => [toFailure(value), []];

if (isHelperThread) runHelperThread();
else expose(createApi((event) => postMessage(event)));
