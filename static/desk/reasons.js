// Why a word is in question, in words.

import { inCampaign } from "./server.js";

const percent = (units) => (units < 10 ? "under 0.1%" : `${Number((units / 100).toFixed(units < 1000 ? 1 : 0))}%`);

export function standing(store, word) {
  if (word.question) return "Choose by the sentence alone. The options are in alphabetical order.";
  if (word.tag && !store.offers(word)) return `It is tagged ${store.label({ tag: word.tag })}, which is not a tag of this campaign.`;
  if (word.checked) return word.tag ? "Checked." : "Its tag is unknown.";
  if (inCampaign && word.tag) return "The marked analysis is the tagger’s. Check it, however sure the tagger was.";
  if (!word.doubt) return "No tagger has scored this word, so the suggestions have no percentages.";
  const { measure, value, awaits } = store.threshold;
  const figure = `${measure === "rival" ? "A second tag has" : "Doubt"} ${percent(word[measure])}`;
  if (!store.isDoubtful(word)) return `Unchecked. ${figure}, within the threshold.`;
  const where = measure !== "lemma_doubt" && word.lemma_doubt > word.tag_doubt ? ", mostly about the lemma" : "";
  if (awaits) return `${figure}${where}. Every word is asked until ${awaits.checks} spot checks have tested the doubts: ${awaits.done} so far.`;
  if (!value) return `${figure}${where}. At present every word is asked.`;
  return `${figure}${where}: above the threshold of ${percent(value)}.`;
}
