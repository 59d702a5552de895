"""One module a tracker, behind the contract in `contract.py` and listed in `clients.py`. No Django."""

from triage.tickets.trackers.contract import Client, RemoteTicket, State

__all__ = ["Client", "RemoteTicket", "State"]
