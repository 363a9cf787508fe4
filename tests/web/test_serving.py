import socket
import subprocess
import sys

from click.testing import CliRunner

from smellkg.cli import main


def test_a_busy_port_is_one_line(collection):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["serve", "-c", str(collection.folder), "--port", port])
    assert result.exit_code == 1
    assert result.output == f"Error: port {port} is in use; choose another with --port\n"


def test_a_short_secret_is_one_line(collection):
    runner = CliRunner(env={"SMELLKG_SECRET": "1234"})
    result = runner.invoke(main, ["serve", "-c", str(collection.folder), "--port", 0])
    assert result.output == "Error: SMELLKG_SECRET needs at least 12 characters\n"


def test_other_commands_do_not_load_the_site():
    check = "import sys, smellkg.cli; sys.exit(bool({'flask', 'waitress'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
