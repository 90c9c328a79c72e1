from django.apps import AppConfig


class ProposalsConfig(AppConfig):
    name = "memories.proposals"

    def ready(self) -> None:
        from memories.proposals.queue import drop_proposals_about
        from memories.purge import PURGE_LISTENERS

        PURGE_LISTENERS.append(drop_proposals_about)
