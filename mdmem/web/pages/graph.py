"""The answer for finding a node that the graph on show may lack."""

from mdmem.project import Project
from mdmem.search import graph
from mdmem.web.api_answers import ONLOOKER


def nodes(project: Project, words: str = "") -> list[graph.Node]:
    """The nodes of the whole graph that have these words in their name."""
    with project.current().workspace.view(ONLOOKER) as view:
        return graph.find(view, words)[: graph.MOST_NODES]
