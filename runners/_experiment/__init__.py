"""Many runs. `comparing.py` leads through the others in this order.

experiment.py     what the user asks for, by options or in a file
plan.py           its problems, models and runs
archive.py        the folder's copies of the user's files, with saved_problem.py
campaign.py       makes the runs that the store lacks, on workers.py or cluster.py
certifying.py     seeks certificates for "no tour"
"""
