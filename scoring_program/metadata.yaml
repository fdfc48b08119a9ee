command: python3 /app/program/score.py /app/input/res /app/input/ref /app/output
