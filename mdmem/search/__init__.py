"""Finding memories: text analysis, the Whoosh index, ranking, and the watcher that keeps them current."""
