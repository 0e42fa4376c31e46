// The OpenID provider's pages. They load nothing, not even an icon.

export function loginPage(problem?: string): string {
  return page(`${problem ? alert(problem) : ""}
    <form method="post">
      <label>Username <input name="username"></label>
      <label>Password <input name="password" type="password"></label>
      <button>Continue</button>
      <button name="cancel">Cancel</button>
    </form>`);
}

export function errorPage(problem: string): string {
  return page(alert(problem));
}

function alert(problem: string): string {
  return `<p role="alert">${problem.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</p>`;
}

function page(content: string): string {
  return `<!doctype html>
    <html lang="en">
    <title>Test provider</title>
    <link rel="icon" href="data:,">
    <main><h1>Test provider</h1>${content}</main>`;
}
