// What the names of joints, meshes and materials say is worn or held. Shape finds the rest: see `sections.ts`.

// deno-fmt-ignore
const WORDS: ReadonlySet<string> = new Set([
  "hat", "cap", "crown", "hood", "horn", "antler", "antenna", "halo", "ear", "glasses",
  "hair", "wig", "ponytail", "twintail", "pigtail", "braid", "bangs", "ahoge", "beard",
  "cape", "cloak", "mantle", "scarf", "ribbon", "skirt", "tail", "wing",
  "backpack", "bag", "pouch", "quiver", "holster", "sheath", "scabbard",
  "weapon", "sword", "dagger", "axe", "spear", "staff", "wand", "bow", "gun", "rifle", "shield", "prop", "accessory",
]);
const JAPANESE_WORDS = /髪|帽子|マント|スカート|リボン|尻尾|しっぽ|翼|武器/;
/** Characters. */
const MAX_NAME_LENGTH = 100;

export function isAccessoryName(name: string): boolean {
  const text = name.slice(-MAX_NAME_LENGTH).normalize("NFKC");
  const words = text.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().match(/[a-z]+/g) ?? [];
  return JAPANESE_WORDS.test(text) || words.some((word) => WORDS.has(word) || WORDS.has(word.replace(/s$/, "")));
}
