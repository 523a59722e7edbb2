// The tab's title: what is open, and then the project.
const parts = { subject: "", project: "", product: "mdmem" };

export function setTitle(changes) {
  document.title = Object.values(Object.assign(parts, changes)).filter(Boolean).join(" · ");
}
