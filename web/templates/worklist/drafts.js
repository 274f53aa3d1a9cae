// Keeps what was typed into each form[data-draft], for this tab and this session only.
// Browsers write sessionStorage to disk, so a draft is encrypted with the session's key.

const { subtle } = crypto;
const decodeBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const encodeBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const keyBytes = decodeBase64(document.querySelector("script[data-draft-key]").dataset.draftKey);
const key = await subtle.importKey("raw", keyBytes, "AES-GCM", false, ["encrypt", "decrypt"]);

async function writeDraft(draftId, entries) {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const plaintext = new TextEncoder().encode(JSON.stringify(entries));
  const ciphertext = new Uint8Array(await subtle.encrypt({ name: "AES-GCM", iv }, key, plaintext));
  sessionStorage.setItem(draftId, `${encodeBase64(iv)} ${encodeBase64(ciphertext)}`);
}

async function readDraft(draftId) {
  const storedDraft = sessionStorage.getItem(draftId);
  if (!storedDraft) return [];
  const [iv, ciphertext] = storedDraft.split(" ").map(decodeBase64);
  const plaintext = await subtle.decrypt({ name: "AES-GCM", iv }, key, ciphertext);
  return JSON.parse(new TextDecoder().decode(plaintext));
}

async function trackForm(form) {
  const draftId = form.dataset.draft;
  const fields = [...form.querySelectorAll("textarea, [type=text], [type=radio]")];
  const getEntries = () => fields
    .filter((field) => (field.type === "radio" ? field.checked : field.value))
    .map((field) => [field.name, field.value]);
  const values = new Map(await readDraft(draftId));

  // Writes are queued, so that an earlier keystroke cannot overwrite a later one.
  let pendingWrite = Promise.resolve();
  const saveDraft = () => {
    pendingWrite = pendingWrite.then(() => writeDraft(draftId, getEntries())).catch(reportError);
  };
  form.addEventListener("input", saveDraft);
  // Values that are already present, as after a rejected submission, are newer than the draft.
  if (getEntries().length) return saveDraft();
  for (const field of fields.filter(({ name }) => values.has(name))) {
    if (field.type === "radio") field.checked = field.value === values.get(field.name);
    else field.value = values.get(field.name);
  }
  if (values.size) {
    form.closest("details")?.setAttribute("open", "");
    form.querySelector(".draft-notice")?.removeAttribute("hidden");
  }
}

document.querySelectorAll("form[data-draft]").forEach(trackForm);
