Tarn is under the Apache License 2.0, in LICENSE. It ships with the libraries below, unchanged.
Each is under its own licence, and its jar holds the licence texts and notices that its makers
put there. The source of each is published beside its jar, under the same Maven coordinates.

<#list dependencyMap as entry>
<#assign library = entry.getKey()/>
${library.groupId}:${library.artifactId}:${library.version}
    ${entry.getValue()?join("; ")}
</#list>
