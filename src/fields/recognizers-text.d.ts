// These packages name a script with no exports as their file for browsers, so their modules are imported by path.
declare module '@microsoft/recognizers-text-date-time/dist/recognizers-text-date-time.es5.js' {
  export * from '@microsoft/recognizers-text-date-time';
}

declare module '@microsoft/recognizers-text-number/dist/recognizers-text-number.es5.js' {
  export * from '@microsoft/recognizers-text-number';
}
