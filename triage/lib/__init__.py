"""General helpers that know nothing of tests, failures or projects."""
