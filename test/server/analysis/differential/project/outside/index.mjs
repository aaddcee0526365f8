// Installed as a package, so the analyser does not look inside.
const kept = [];

export const identity = (value) => value;
export const set = (object, key, value) => void (object[key] = value);
export const now = (callback) => void callback();
export const later = (callback) => queueMicrotask(callback);
export const keep = (callback) => void kept.push(callback);
export const poke = () => kept.splice(0).forEach((callback) => callback());
