"""All of the SQL: the schema, migrations and merging. It holds no rule. Begin with `store.py` and `ledger.py`."""
