from django.urls import path

from memories.pages import browsing, editing, indexing

urlpatterns = [
    path("memories", browsing.memories, name="memories"),
    path("memories/new", editing.new, name="memory_new"),
    path("memories/<uuid:node_uuid>/edit", editing.edit, name="memory_edit"),
    path("memories/<uuid:node_uuid>/move", editing.move, name="memory_move"),
    path("memories/<uuid:node_uuid>/split", editing.split, name="memory_split"),
    path("memories/<uuid:node_uuid>/delete", editing.delete, name="memory_delete"),
    path("memories/<uuid:node_uuid>/unteach", editing.remove_example, name="memory_unteach"),
    path("panels/history/<uuid:node_uuid>", browsing.history, name="memory_history"),
    path("panels/index", indexing.whole_index, name="index"),
    path("panels/index/<uuid:node_uuid>", indexing.one_node, name="node_index"),
    path("panels/degraded", indexing.banner, name="degraded"),
]
