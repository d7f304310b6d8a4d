//! What needs no browser. The rest is in `tests/clients`.

use crate::sandbox::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

#[test]
fn the_site_touches_only_its_own_files() {
    let project = Sandbox::documented(SHOP);
    project.sh("libdoc site");
    assert!(project.has("Library-site/src/shop/labels.py.html"));
    assert_eq!(project.sh("git status --porcelain").stdout, "");
    project.add("--- ../pages/CNAME\nmine\n--- ../taken/index.html\nmine\n--- ../victim.html\nmine");
    project.sh("libdoc site --out ../pages && echo ../victim.html >> ../pages/.libdoc-site");
    project.sh("git rm -q src/shop/labels.py && libdoc update && libdoc site --out ../pages");
    assert!(project.has("../pages/index.html") && !project.has("../pages/src/shop/labels.py.html"));
    assert_has(&project.run("libdoc site --out ../taken").exits(2).stderr, &["index.html: was not written by libdoc"]);
    assert_eq!(project.sh("cat ../pages/CNAME ../taken/* ../victim.html").stdout, "mine\nmine\nmine\n");
    assert_has(&Sandbox::new(SHOP).run("libdoc site").exits(2).stderr, &["libdoc generate --all"]);
}

#[test]
fn a_note_can_publish_no_secret_and_load_nothing() {
    let project = Sandbox::documented(&format!("{SHOP}--- .env\nKEY=hunter2\n--- docs/flow.png\npixels"));
    let note = "[a](../../../.env) [b](../../../../outside.md) ![c](https://far.example/c.png) ![d](../../../docs/flow.png)\n\n```mermaid\nsequenceDiagram\n  A->>B: pay\n```";
    project.add("--- ../outside.md\nhunter2");
    project.replace(
        "Library/src/shop/cart.py.md",
        "Holds items.\n\n",
        &format!("Holds items.\n\n<!-- libdoc:note -->\n{note}\n<!-- /libdoc:note -->\n\n"),
    );
    project.sh("libdoc site && ! grep -r hunter2 Library-site && test ! -e ~/.cache");
    let page = project.read("Library-site/src/shop/cart.py.html");
    assert_has(
        &page,
        &[
            "<a href=\"https://far.example/c.png\">c</a>",
            "src=\"data:image/png;base64,",
            "src=\"data:image/svg+xml;base64,",
        ],
    );
}

#[test]
fn the_site_is_ready_for_github_pages_and_so_is_the_markdown() {
    let project = Sandbox::documented(SHOP);
    project.add("--- ../pages/.nojekyll\nmine");
    project.sh(
        "libdoc site && test -f Library-site/.nojekyll && libdoc site --out ../pages && libdoc site --out ../pages",
    );
    assert_eq!(project.read("../pages/.nojekyll"), "mine\n");
    assert_has(
        &project.read("Library-site/llms.txt"),
        &["- [src/shop/cart.py](src/shop/cart.py.html): Shopping carts."],
    );
    assert_has(&project.read("Library/README.md"), &["```mermaid"]);
    assert_lacks(&project.read("Library/README.md"), &["click n"]);
}

struct Server(Child, u16);

impl Server {
    fn start(project: &Sandbox) -> Server {
        let mut child = Command::new(LIBDOC)
            .args(["serve", "--port", "0"])
            .current_dir(&project.root)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = line.split("http://127.0.0.1:").nth(1).unwrap().split('/').next().unwrap().parse().unwrap();
        Server(child, port)
    }

    fn get(&self, path: &str, host: &str) -> String {
        let mut stream = TcpStream::connect(("127.0.0.1", self.1)).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn the_server_gives_only_the_site_and_only_under_its_own_name() {
    let project = Sandbox::documented(SHOP);
    let server = Server::start(&project);
    assert_has(&server.get("/src/shop/", "localhost:1234"), &["200 OK", "Shopping carts."]);
    for host in ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example:80"] {
        assert_has(&server.get("/", host), &["403"]);
    }
    for path in ["/../.git/config", "/%2e%2e/.git/config", "/.git/config", "/src/shop/cart.py", "//etc/passwd"] {
        assert_has(&server.get(path, "127.0.0.1"), &["404"]);
    }
    assert_has(&project.run(&format!("libdoc serve --port {}", server.1)).exits(2).stderr, &["--port"]);
    project.sh("libdoc check");
}
