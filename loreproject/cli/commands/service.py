import click

from loreproject.stack.address import Address
from loreproject.stack.autostart import service_environment, service_manager
from loreproject.stack.home import Home


@click.group()
def service() -> None:
    """Keep the server running from login, with systemd or launchd."""


@service.command()
def install() -> None:
    """Start `lore up` now and at every login, with this shell's settings. Run it again to change them."""
    manager, address = service_manager(), Address.from_environment()
    if not manager.definition.exists():  # otherwise the port may be held by the service itself
        address.check_free()
    environment = service_environment(Home.from_environment())
    manager.install(environment)
    click.echo(
        f"The server is starting at http://{address.local}, and will start at every login.\n"
        f"  Service:  {manager.definition}\n"
        f"  Settings: {', '.join(sorted(environment))}\n"
        f"  Output:   {manager.log_command}  (has the link to the console)"
    )


@service.command()
def uninstall() -> None:
    """Stop the service and remove it. The memories stay."""
    manager = service_manager()
    if manager.definition.exists():
        manager.uninstall()
        click.echo("The service is stopped and removed. The memories stay.")
    else:
        click.echo("No service is installed.")
