import { sum } from "../core/collections.js";
import { childrenOf, type Element, findAll } from "../files/markup.js";

const NEVER_TEXT = new Set(
  "script style template noscript title svg canvas iframe object audio video select textarea datalist rt rp annotation nav dialog".split(
    " ",
  ),
);
const CHROME_ROLES = /^(navigation|banner|contentinfo|search|menu|menubar|toolbar|dialog|alertdialog)$/;
/** Whole words of a class or id. Content can bear them too, so they never decide alone. */
const CHROME_WORDS =
  /(^|[\s_-])(nav|navbar|navbox|navigation|menu|sidebar|breadcrumbs?|toc|share|social|related|pagination|pager|header|masthead|footer|catlinks)($|[\s_-])/i;
const CHROME_NAMES =
  /(^|\s)((site|page|global)?[_-]?footer|(cookie|consent|gdpr)[_-]?(banner|bar|notice|consent|popup|modal)|ads?|advert(isement)?|skip[_-]?link|sr-only|visually-hidden|noprint|headerlink|mw-editsection|mw-jump(-link)?|printfooter)($|\s)/i;
const PANEL_WORDS = /answer|accordion|collaps|faq|panel|tab-?(pane|content)|toggle/i;

interface Amount {
  text: number;
  linked: number;
}

const namesOf = ({ attributes }: Element) => `${attributes.id ?? ""} ${attributes.class ?? ""}`;
const isMain = ({ name, attributes }: Element) => name === "main" || attributes.role === "main";

function measure(element: Element, amounts: Map<Element, Amount>): Amount {
  const amount = { text: 0, linked: 0 };
  for (const child of NEVER_TEXT.has(element.name) ? [] : element.children) {
    const { text, linked } =
      typeof child === "string" ? { text: child.trim().length, linked: 0 } : measure(child, amounts);
    amount.text += text;
    amount.linked += linked;
  }
  if (element.name === "a" && element.attributes.href !== undefined) amount.linked = amount.text;
  amounts.set(element, amount);
  return amount;
}

/** A hidden element is still content if a click opens it, as with the answers of a FAQ. */
function isHidden(element: Element, inPanel: boolean): boolean {
  const { hidden, style = "", role = "" } = element.attributes;
  const hides =
    (hidden !== undefined && hidden !== "until-found") || /display:\s*none|visibility:\s*hidden/i.test(style);
  return hides && !inPanel && element.name !== "dd" && !/^(tabpanel|region)$/.test(role);
}

/**
 * Removes menus, banners and footers in place, and returns the elements that hold the content. It removes only what is
 * marked as such, where a reader mode keeps one best block and so loses tables, FAQs and short sections.
 */
export function withoutClutter(root: Element): Element[] {
  const amounts = new Map<Element, Amount>();
  const total = measure(root, amounts);
  const amountOf = (element: Element) => amounts.get(element) ?? total;
  const prose = (element: Element) => amountOf(element).text - amountOf(element).linked;
  const controls = findAll(root, ({ attributes }) => "aria-controls" in attributes);
  const openedIds = new Set(controls.map(({ attributes }) => attributes["aria-controls"]));

  function isChrome(element: Element, inContent: boolean): boolean {
    const { name, attributes } = element;
    if (CHROME_ROLES.test(attributes.role ?? "")) return true;
    if (name === "footer" && !inContent) return true;
    // A wrapper such as <div class="has-sidebar"> holds most of the prose.
    if (prose(element) > prose(root) / 2) return false;
    if (CHROME_NAMES.test(namesOf(element))) return true;
    const { text, linked } = amountOf(element);
    const isSuspect = name === "aside" || (name === "header" && !inContent) || CHROME_WORDS.test(namesOf(element));
    return isSuspect && linked > text / 2 && !/^h\d$/.test(name) && (!inContent || findAll(element, "h1").length === 0);
  }

  function prune(parent: Element, inContent: boolean, inPanel: boolean): void {
    const isPanel = (element: Element) =>
      inPanel || PANEL_WORDS.test(namesOf(element)) || openedIds.has(element.attributes.id);
    parent.children = parent.children.filter(
      (child) =>
        typeof child === "string" ||
        !(NEVER_TEXT.has(child.name) || isHidden(child, isPanel(child)) || isChrome(child, inContent)),
    );
    for (const child of childrenOf(parent)) {
      prune(child, inContent || isMain(child) || /^(article|blockquote)$/.test(child.name), isPanel(child));
    }
  }

  prune(root, false, false);
  measure(root, amounts);
  const mains = findAll(root, isMain);
  if (sum(mains.map(prose)) <= prose(root) / 2) return [root];
  return findAll(root, (element) => isMain(element) || element.name === "h1");
}
