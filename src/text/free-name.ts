/** `wanted`, or that with the lowest number from 2 that makes it free. */
export function freeName(wanted: string, isTaken: (name: string) => boolean, separator = " "): string {
  let name = wanted;
  for (let n = 2; isTaken(name); n++) name = `${wanted}${separator}${n}`;
  return name;
}
