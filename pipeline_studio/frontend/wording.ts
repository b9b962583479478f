export const digits = (count: number) => count.toLocaleString("en");
export const counted = (count: number, noun: string) => `${digits(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sizeText = (bytes: number) =>
  bytes < 1000 ? `${bytes} bytes` : `${Number((bytes / 1000).toFixed(1))} kB`;
