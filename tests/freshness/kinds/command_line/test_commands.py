"""Programs, subcommands and flags, in the common ways to write a command line."""

import pytest

from mdmem.freshness import kinds
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.code.code_cache import CodeCache
from mdmem.freshness.snapshot import Snapshot
from mdmem.git.repository import Git

pytestmark = pytest.mark.slow

PYTHON = {"pyproject.toml": '[project.scripts]\nshop = "shop:main"\n'}
NODE = {"package.json": '{"name": "@acme/shop", "bin": {"shop": "cli.js"}}'}
GO = {"cmd/shop/main.go": "package main\n"}
RUST = {"Cargo.toml": '[package]\nname = "shop"\n'}
RUBY = {"shop.gemspec": 's.executables = ["shop"]\n'}
CMAKE = {"CMakeLists.txt": 'set(NAME "shop")\nadd_executable(${NAME} cli.cpp)\n'}
DOTNET = {"shop.csproj": "<OutputType>Exe</OutputType>"}
SWIFT = {"Package.swift": '.executable(name: "shop", targets: ["Shop"])'}
WRAPPER = {"bin/shop": "#!/bin/sh\n"}

ARGPARSE = 'sub.add_parser("deploy").add_argument("-n", "--dry-run")\nsub.add_parser("list")\n'
STYLES = {
    "argparse": (PYTHON, "shop/cli.py", ARGPARSE),
    "click": (PYTHON, "shop/cli.py", '@cli.command()\n@click.option(\n    "--dry-run",\n)\ndef deploy(**all): ...\n'),
    "typer": (PYTHON, "shop/cli.py", "@app.command()\ndef deploy(dry_run: bool = typer.Option(False)): ...\n"),
    "commander": (NODE, "cli.js", "program.command('deploy <env>').option('-n, --dry-run')\n"),
    "yargs": (NODE, "cli.js", "yargs.command({command: 'deploy'}).option('dry-run', {})\n"),
    "cobra": (GO, "app/a.go", 'var c = &cobra.Command{Use: "deploy"}\nvar d = c.Flags().Bool("dry-run", false, "")\n'),
    "urfave": (GO, "app/a.go", 'var c = cli.Command{Name: "deploy", Flags: F{&cli.BoolFlag{Name: "dry-run"}}}\n'),
    "clap derive": (
        RUST,
        "src/main.rs",
        "#[derive(Subcommand)]\nenum Cmd {\n    Deploy {\n        #[arg(long)]\n        dry_run: bool,\n    },\n}\n",
    ),
    "clap builder": (RUST, "src/a.rs", 'fn f() { clap::Command::new("deploy").arg(Arg::new("n").long("dry-run")); }'),
    "CLI11": (CMAKE, "cli.cpp", 'void f() { app.add_subcommand("deploy")->add_flag("-n,--dry-run", n); }\n'),
    "Thor": (RUBY, "lib/a.rb", 'class A < Thor\n  desc "deploy ENV", "Go"\n  method_option :dry_run\nend\n'),
    "OptionParser": (RUBY, "lib/a.rb", 'o.on "-n", "--[no-]dry-run"\ncase ARGV[0]\nwhen "deploy" then go\nend\n'),
    "picocli": (
        WRAPPER,
        "A.java",
        '@Command(name = "deploy")\nclass A { @Option(names = {"-n", "--dry-run"}) int n; }',
    ),
    "System.CommandLine": (DOTNET, "A.cs", 'var c = new Command("deploy");\nvar o = new Option<bool>("--dry-run");\n'),
    "Symfony": (WRAPPER, "A.php", "<?php\n#[AsCommand(name: 'deploy')]\nclass A {}\n$a->addOption('dry-run');\n"),
    "ArgumentParser": (SWIFT, "A.swift", "struct Deploy: ParsableCommand {\n  @Flag var dryRun = false\n}\n"),
    "case": ({}, "bin/shop", '#!/bin/sh\ncase "$1" in\n  deploy) go ;;\n  -n|--dry-run) n=1 ;;\nesac\n'),
}
SHOP = {**PYTHON, "shop/cli.py": ARGPARSE, "shop/__main__.py": "main()\n"}
NO_FLAG = {"shop/cli.py": ARGPARSE.replace("--dry-run", "--plan")}
NO_DEPLOY = {"shop/cli.py": ARGPARSE.replace("deploy", "ship")}
ONE_MORE = {"shop/cli.py": ARGPARSE + 'sub.add_parser("undo")\n'}


@pytest.fixture
def after(repo, memories):
    """The freshness and the references found wrong, for a text stored before a change and read after it."""

    def judge(text, change, files=SHOP):
        repo.commit(files)
        assert memories.store("Note", text).freshness == "fresh"
        repo.write(change)
        memory = memories.get("note")
        return memory.freshness, {finding.reference for finding in memory.findings}

    return judge


@pytest.mark.parametrize("style", STYLES)
def test_a_renamed_subcommand_and_flag(after, style):
    project, path, code = STYLES[style]
    renamed = code.replace("eploy", "eliver").replace("dry", "wet")
    found = after("Run `shop deploy --dry-run`.", {path: renamed}, {**project, path: code})
    assert found == ("broken", {"shop deploy", "--dry-run"})


@pytest.mark.parametrize(
    ("style", "start"),
    [
        ("argparse", "uv run shop"),
        ("commander", "pnpm dlx @acme/shop@latest"),
        ("cobra", "go run ./cmd/shop"),
        ("clap derive", "cargo run --release --"),
        ("CLI11", "./build/shop"),
    ],
)
def test_ways_to_start_a_program(after, style, start):
    project, path, code = STYLES[style]
    found = after(f"Run `{start} deploy --dry-run`.", {path: code.replace("dry", "wet")}, {**project, path: code})
    assert found == ("broken", {"--dry-run"})


@pytest.mark.parametrize(
    ("text", "change", "freshness"),
    [
        ("Use `--dry-run` to look first.", NO_FLAG, "broken"),
        ("Pass --dry-run to look first.", NO_FLAG, "broken"),
        ("Run `python -m shop deploy`.", NO_DEPLOY, "broken"),
        ("**shop** - The client. Commands: `list`, `deploy`.", NO_DEPLOY, "broken"),
        ("`shop` has these commands:\n\n- `list` shows. It is quick.\n- `deploy <env>` ships", NO_DEPLOY, "broken"),
        ("Run `shop deploy`.", {"pyproject.toml": '[project.scripts]\nstore = "shop:main"\n'}, "broken"),
        ("`shop` has two subcommands.", ONE_MORE, "changed"),
        ("`shop` has two subcommands.", {"shop/cli.py": 'sub.add_parser("list")\n'}, "changed"),
        ("In `shop`, the only commands are `list` and `deploy`.", ONE_MORE, "changed"),
        ("`shop` has two subcommands.", NO_DEPLOY, "fresh"),
        ("The CLI has two subcommands.", ONE_MORE, "changed"),
        ("The CLI has two subcommands: `list` and `deploy`.", NO_DEPLOY, "broken"),
        ("The AWS CLI has two subcommands.", ONE_MORE, "fresh"),
        ("`shop` has five subcommands.", ONE_MORE, "fresh"),
        ("`shop` has two commands that need a login.", ONE_MORE, "fresh"),
        ("`shop` has commands such as `list` and `deploy`.", ONE_MORE, "fresh"),
        ("Run `git push --dry-run`; `--dry-run` sends nothing.", NO_FLAG, "fresh"),
        ("Never use `--dry-run`.", NO_FLAG, "fresh"),
        ("Run `shop deploy --dry-run`.", {"shop/cli.py": "", "shop/other.py": ARGPARSE}, "fresh"),
        ("Run `shop deploy`.", {"pyproject.toml": "[project.scripts\nshop = "}, "fresh"),
    ],
)
def test_ways_to_write_about_commands(after, text, change, freshness):
    assert after(text, change)[0] == freshness


def test_a_subcommand_is_added_in_a_file_of_its_own(after):
    def command(name):
        return f'package a\n\nvar c = &cobra.Command{{Use: "{name} <query>"}}\n'

    files = {f"search/{name}/a.go": command(name) for name in ("issues", "repos")}
    files |= {**GO, "search/search.go": command("search")}
    text = "`shop search` has two subcommands: issues and repos."
    assert after(text, {"search/code/a.go": command("code")}, files) == ("changed", {"shop search subcommands"})


def test_what_is_not_found(repo, tmp_path):
    repo.commit(SHOP)
    text = "Run `shop deploy prod --dry-run --help`, `shop frob`, `shop list --wide` and `git frob --wide`."
    git = Git(repo.root)
    with Snapshot(git, CodeCache(git, tmp_path / "cache"), None) as snapshot:
        missing = kinds.not_found(Claims.of("Note", text), [], snapshot.working)
        assert [mention.text for mention in missing] == ["shop frob", "--wide"]
