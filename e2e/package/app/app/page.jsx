'use client';

import { useEffect, useState } from 'react';
import { outcome } from '../masked-call.js';

export default function Page() {
  const [text, setText] = useState('');
  useEffect(() => {
    outcome().then(setText);
  }, []);
  return <output>{text}</output>;
}
