import * as z from 'zod';

// Zod tries `new Function` as it builds an object schema, which a strict Content Security Policy reports.
z.config({ jitless: true });
