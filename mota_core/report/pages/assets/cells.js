// The links and tags that all pages of the report share.

const notice = (words) => html("p", { class: "notice" }, words);
const floorLink = (key, words) => html("a", { href: `#/floor/${key}` }, words);
const episodeUrl = (id, turn) => `#/episode/${encodeURIComponent(id)}${turn ? `/${turn}` : ""}`;
const episodeLink = (id, turn, words = id) => html("a", { href: episodeUrl(id, turn) }, words);

function worth(value, most, nothing = "lost") {
  if (most === 0) return tag(nothing, "lost");
  if (value === most) return String(value);
  return tag(value ? `${value} to ${most}` : `unknown, at most ${most}`, "unknown");
}

function lossOf(episode) {
  if (episode.loss_turn) return episodeLink(episode.episode, episode.loss_turn, `turn ${episode.loss_turn}`);
  if (episode.first_lost_turn === 0) return "from the start";
  if (episode.outcome === "won" || episode.regret != null) return "";
  const known = [
    episode.last_winnable_turn != null && `after ${episode.last_winnable_turn}`,
    episode.first_lost_turn && `by ${episode.first_lost_turn}`,
  ];
  return tag(episode.first_lost_turn ? known.filter(Boolean).join(", ") : "unknown", "unknown");
}

function outcomeOf(episode) {
  return [tag(episode.outcome), episode.interrupted && [" ", tag("interrupted", "unknown")]];
}
