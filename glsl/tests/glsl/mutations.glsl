#define SQUARE(x) ((x)*(x))
#if defined(SQUARE)&&2>1
const int N=3;
#endif
struct Hit{float t;vec2 at[2];bool seen;};
const float weights[]={1.0,2.0,4.0};
uint state=7u;
float next(){state=state*1664525u+1u;return float(state>>8)/16777216.0;}
Hit trace(vec2 p,out int steps){
Hit hit=Hit(0.0,vec2[](p,p.yx),false);
for(steps=0;steps<9;steps++){
float d=length(p*hit.t)-next();
if(d<0.01){hit.seen=true;return hit;}
hit.at[steps%2].x+=d;hit.t+=max(d,0.1);
}
return hit;
}
vec4 f(float x){
int steps;mat2 m=mat2(cos(x),sin(x),1,0);
Hit hit=trace(inverse(m)*vec2(x),steps);
switch(steps/N){case 0:x=weights[steps];case 1:x++;break;default:x=dFdx(x);}
do{x*=0.5;if(x>9.0)continue;float whole;x=modf(x,whole);}while(x>0.1&&hit.seen);
return vec4(hit.seen?SQUARE(x):mix(x,1.0,0.5),hit.at[1],unpackHalf2x16(state).y);
}
