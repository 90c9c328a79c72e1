// The Import page. A folder is sent as one ZIP archive, since a form takes only so many files and drops their paths.
(() => {
  const form = document.getElementById("import");
  const folder = document.getElementById("folder");
  const file = form.elements.file;
  const bar = form.querySelector("progress");
  let packed = null;
  let polling;

  const CRC = Array.from({ length: 256 }, (_, n) => {
    for (let bit = 0; bit < 8; bit++) n = n & 1 ? 0xedb88320 ^ (n >>> 1) : n >>> 1;
    return n;
  });
  const crc32 = (bytes) => ~bytes.reduce((crc, byte) => CRC[(crc ^ byte) & 255] ^ (crc >>> 8), -1);
  const u16 = (n) => [n & 255, (n >>> 8) & 255];
  const u32 = (n) => [...u16(n), ...u16(n >>> 16)];

  // Uncompressed. Of a file that the server skips, only the name is sent, so that the report can list it.
  async function zip(files) {
    const entries = [], directory = [], seen = new Set();
    let offset = 0;
    for (const each of files) {
      const hidden = each.webkitRelativePath.match(/^.*?\/\.(?!cursor\/|gitignore$|lore-export$)[^/]*/)?.[0];
      const path = hidden ?? each.webkitRelativePath;
      if (seen.has(path)) continue;
      seen.add(path);
      const data = new Uint8Array(!hidden && /\.(md|markdown|mdc|gitignore|lore-export)$/i.test(path) ? await each.arrayBuffer() : 0);
      const name = new TextEncoder().encode(path);
      const sizes = [...u32(data.length), ...u32(data.length), ...u16(name.length), ...u16(0)];
      const header = [...u16(20), ...u16(0x800), ...u16(0), ...u32(0x210000), ...u32(crc32(data)), ...sizes];
      const local = new Uint8Array([...u32(0x04034b50), ...header, ...name]);
      entries.push(local, data);
      directory.push(new Uint8Array([...u32(0x02014b50), ...u16(20), ...header, ...Array(10).fill(0), ...u32(offset), ...name]));
      offset += local.length + data.length;
    }
    const count = u16(Math.min(seen.size, 0xffff));
    const end = [...u32(0x06054b50), ...u32(0), ...count, ...count, ...u32(new Blob(directory).size), ...u32(offset), ...u16(0)];
    return new File([...entries, ...directory, new Uint8Array(end)], "folder.zip");
  }

  // A preview stands only for the choices that it was made from.
  form.addEventListener("input", ({ target }) => {
    document.getElementById("report").replaceChildren();
    if (target === file) folder.value = "";
    if (target === folder) file.value = "";
  });
  form.addEventListener("htmx:confirm", (event) => {
    if (!folder.files.length) return;
    event.preventDefault();
    if (form.classList.contains("htmx-request")) return;
    form.classList.add("htmx-request");
    // If a file can no longer be read, nothing is sent, and the server asks for the folder again.
    zip(folder.files).catch(() => null).then((archive) => {
      packed = archive;
      form.classList.remove("htmx-request");
      event.detail.issueRequest(true);
    });
  });
  form.addEventListener("htmx:configRequest", ({ detail }) => {
    if (packed) detail.formData.set("file", packed);
    packed = null;
    // htmx overlooks a button that stands outside its form and was swapped in later.
    const button = detail.triggeringEvent?.submitter;
    if (button?.name) detail.formData.set(button.name, button.value);
  });
  form.addEventListener("htmx:beforeRequest", () => {
    bar.removeAttribute("value");
    polling = setInterval(async () => {
      const { share } = await fetch(bar.dataset.url).then((reply) => reply.json()).catch(() => ({}));
      if (share) bar.value = share;
    }, 500);
  });
  form.addEventListener("htmx:afterRequest", () => clearInterval(polling));
})();
