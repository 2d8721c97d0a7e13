/** The JDK patterns that the value could be written in: two when day and month cannot be told apart. */
export function guessFormats(value: string): string[] {
  const [, date = value, joint = '', clock = ''] = /^(.*?)(T|,? |^)(\d{1,2}:\d\d.*)$/.exec(value) ?? [];
  const time = clock === '' ? '' : guessClock(clock);
  if (time === undefined) return [];
  return (date === '' ? [''] : guessDates(date))
    .map((format) => format + (joint === 'T' ? "'T'" : joint) + time)
    .filter(Boolean);
}

function guessClock(clock: string): string | undefined {
  const [, hour, second, fraction, halfDay, gap = '', zone] =
    /^(\d{1,2}):\d\d(:\d\d)?(?:\.(\d{1,9}))?( ?[AP]M)?( ?)(Z|[+-]\d\d:?\d\d|[A-Z][\w/]+)?$/i.exec(clock) ?? [];
  if (hour === undefined || (halfDay && Number(hour) > 12)) return undefined;
  const offset = zone?.includes(':') || zone === 'Z' ? 'XXX' : 'XX';
  return [
    `${halfDay ? 'h' : 'H'.repeat(hour.length)}:mm`,
    second ? ':ss' : '',
    fraction ? `.${'S'.repeat(fraction.length)}` : '',
    halfDay?.replace(/[AP]M/i, 'a') ?? '',
    gap + (zone === undefined ? '' : /^(Z|[+-].*)$/.test(zone) ? offset : 'VV'),
  ].join('');
}

function guessDates(date: string): string[] {
  if (/^\d{8}$/.test(date)) return ['yyyyMMdd'];
  const [, a = '', first = '', b = '', second = '', c = ''] =
    /^(\d+|[a-z]{3,9})([-/. ]+)(\d+|[a-z]{3,9})([-/., ]+)(\d+)$/i.exec(date) ?? [];
  if (a === '') return [];
  const width = [a, b, c].some((part) => part.length === 1) ? 1 : 2;
  const month = (part: string): string => 'M'.repeat(/^\d/.test(part) ? width : Math.min(part.length, 4));
  const [day, year] = ['d'.repeat(width), 'y'.repeat(c.length === 2 ? 2 : 4)];
  if (/^\d{4}$/.test(a)) return [`yyyy${first}${month(b)}${second}${day}`];
  const couldBeMonth = (part: string, other: string): boolean => /^\d/.test(other) && !(Number(part) > 12);
  return [
    ...(couldBeMonth(b, a) ? [`${day}${first}${month(b)}${second}${year}`] : []),
    ...(couldBeMonth(a, b) ? [`${month(a)}${first}${day}${second}${year}`] : []),
  ];
}
