import { Parser } from "htmlparser2";

/** In XML, `name` is without its namespace prefix. */
export interface Element {
  name: string;
  attributes: Record<string, string>;
  children: (Element | string)[];
}

/** More than this would not fit in Node's default heap. */
const MAX_ELEMENTS = 5_000_000;

/** Returns true for an element that it has dealt with, which is then left out of the tree. */
export type Consumer = (element: Element) => boolean;

export function parseMarkup(text: string, language: "xml" | "html", consume?: Consumer): Element {
  const root: Element = { name: "", attributes: {}, children: [] };
  const ancestors: Element[] = [];
  const countsAtOpening: number[] = [];
  let current = root;
  let count = 0;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (count >= MAX_ELEMENTS) throw new Error(`it is over the limit of ${MAX_ELEMENTS / 1e6} million elements`);
        const localName = language === "xml" ? name.slice(name.indexOf(":") + 1) : name;
        const element: Element = { name: localName, attributes, children: [] };
        current.children.push(element);
        ancestors.push(current);
        countsAtOpening.push(count++);
        current = element;
      },
      ontext(piece) {
        const last = current.children.length - 1;
        if (typeof current.children[last] === "string") current.children[last] += piece;
        else current.children.push(piece);
      },
      onclosetag() {
        const closed = current;
        const countAtOpening = countsAtOpening.pop() ?? 0;
        current = ancestors.pop() ?? root;
        if (!consume?.(closed)) return;
        current.children.pop();
        count = countAtOpening;
      },
    },
    { xmlMode: language === "xml", recognizeSelfClosing: true },
  );
  parser.end(text.replace(/\r\n?/g, "\n"));
  return root;
}

export const childrenOf = (parent: Element | undefined, name?: string): Element[] =>
  (parent?.children ?? []).filter(
    (child): child is Element => typeof child !== "string" && (name === undefined || child.name === name),
  );

/** Follows a path of children's names. */
export const childOf = (parent: Element | undefined, ...path: string[]): Element | undefined =>
  path.reduce((element, name) => childrenOf(element, name)[0], parent);

/** The outermost matches below `parent`, in order. */
export function findAll(parent: Element | undefined, test: string | ((element: Element) => boolean)): Element[] {
  const found: Element[] = [];
  const visit = (element: Element | undefined) => {
    for (const child of element?.children ?? []) {
      if (typeof child === "string") continue;
      if (typeof test === "string" ? child.name === test : test(child)) found.push(child);
      else visit(child);
    }
  };
  visit(parent);
  return found;
}

export const textOf = (node: Element | string | undefined): string =>
  typeof node === "string" ? node : (node?.children ?? []).map(textOf).join("");

/** An attribute that has a namespace prefix, whichever one the file chose: `val` finds `w:val`. */
export function prefixedAttribute(element: Element | undefined, name: string): string | undefined {
  for (const key in element?.attributes) if (key.endsWith(`:${name}`)) return element.attributes[key];
  return undefined;
}
