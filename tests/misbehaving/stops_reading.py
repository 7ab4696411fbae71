import sys
import time

sys.stdin.readline()
print('{"ready":true}')
time.sleep(60)
