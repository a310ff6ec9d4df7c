// Makes the call in Node, on the model that the command line names. The process must then end by itself.
import { maskedCall } from './masked-call.js';

console.log(JSON.stringify(await maskedCall(process.argv[2])));
