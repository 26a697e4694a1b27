<xml3d>
  <defs>
    <data id="triangle"><float3 name="position">0 0 0 1 0 0 0 1 0</float3><int name="index">0 1 2</int></data>
    <material id="red" model="urn:xml3d:material:phong">
      <float3 name="diffuseColor">1 0 0</float3><bool name="useVertexColor">true</bool>
      <texture name="diffuseTexture" wrap="repeat clamp" filter="nearest linear"><img src="a.png"/></texture>
    </material>
    <transform id="turn" translation="0 0 5" rotation="0 0 2 1.57" scale="2 1 1" center="-1 0 0"/>
    <asset id="kit">
      <assetdata name="base" src="#triangle"/>
      <assetmesh name="one" includes="base" material="#red" type="tristrips"><int name="vertexCount">3</int></assetmesh>
    </asset>
  </defs>
  <group transform="#turn" material="#red" style="transform: translate3d(1px, 2px, 3px) rotateZ(90deg) scale(2)">
    <mesh src="#triangle" type="derived"><string name="type">linestrips</string><float2 name="texcoord">0 0 1 0 0 1</float2></mesh>
    <mesh><data src="#triangle" compute="a = b(c)"/><float3 name="boundingBox">0 0 0 1 1 1</float3></mesh>
    <model src="#kit"><assetmesh name="one"><float name="opacity">0.5</float></assetmesh></model>
  </group>
</xml3d>
