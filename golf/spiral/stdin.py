s,b=map(int,input().split())
print(s-1-sum(max(0,int((4*s-5-4*j%s)**.5)-4*j-2)for j in range(b))*2)